"""The error that is also scikit-learn's own, if that is installed. Importing this can take a second."""

from tallygram.errors import TallygramError

try:
    from sklearn.exceptions import NotFittedError as Base
except ImportError:

    class Base(ValueError, AttributeError):  # type: ignore[no-redef]
        pass


class NotFittedError(TallygramError, Base):  # type: ignore[misc]
    """A classifier was used before `fit`."""

    __module__ = "tallygram.errors"
