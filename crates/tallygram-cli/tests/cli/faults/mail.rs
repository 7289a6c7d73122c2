//! Mailboxes and messages.
