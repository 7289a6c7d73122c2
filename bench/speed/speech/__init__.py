"""Language models under a real speech model, beside KenLM's."""
