"""scikit-learn's protocol for a classifier's settings, without importing scikit-learn."""

import inspect
from typing import Any, TypeVar

from tallygram.errors import SettingError

Self = TypeVar("Self", bound="Estimator")


class Estimator:
    """Its settings are the arguments of `__init__`, which stores each under its name."""

    _estimator_type = "classifier"

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        parameters = list(inspect.signature(cls.__init__).parameters.values())[1:]
        return {parameter.name: parameter.default for parameter in parameters}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings by name."""
        return {name: getattr(self, name) for name in self._defaults()}

    def set_params(self: Self, **params: Any) -> Self:
        """Changes settings. Those of training take effect at the next `fit`."""
        if unknown := params.keys() - self._defaults().keys():
            raise SettingError(f"unknown setting {min(unknown)!r}; there are {', '.join(self._defaults())}")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        defaults = self._defaults()
        changed = []
        for name, value in self.get_params().items():
            # Arrays, which a setting may be, cannot be compared with `!=`.
            if repr(value) != repr(defaults[name]):
                changed.append(f"{name}={value!r}")
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(multi_label=True),
            input_tags=InputTags(one_d_array=True, two_d_array=False, string=True),
        )
