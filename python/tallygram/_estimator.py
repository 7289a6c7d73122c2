"""scikit-learn's protocol for a classifier's settings, which imports scikit-learn only when that asks."""

import inspect
from typing import Any, TypeVar

from tallygram.errors import SettingError

Self = TypeVar("Self", bound="Estimator")
#: Whether an argument is wanted, or the name under which it is.
Alias = bool | str | None
#: The arguments that scikit-learn may route to each method.
METADATA = {"fit": ["sample_weight"], "partial_fit": ["classes", "sample_weight"], "score": ["sample_weight"]}


class Estimator:
    """Its settings are the arguments of `__init__`, which stores each under its name."""

    _estimator_type = "classifier"
    _metadata_request: Any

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

    def __setstate__(self, state: dict[str, Any]) -> None:
        # An earlier release's pickle lacks the newer settings.
        vars(self).update(self._defaults() | state)

    def get_metadata_routing(self) -> Any:
        """Which of their further arguments the methods ask a pipeline or a search for."""
        from sklearn.utils.metadata_routing import MetadataRequest, get_routing_for_object

        # `clone` copies the attribute of this name.
        if hasattr(self, "_metadata_request"):
            return get_routing_for_object(self._metadata_request)
        request = MetadataRequest(owner=type(self).__name__)
        for method, names in METADATA.items():
            for name in names:
                getattr(request, method).add_request(param=name, alias=None)
        return request

    def _set_request(self: Self, method: str, aliases: dict[str, Alias]) -> Self:
        request = self.get_metadata_routing()
        for name, alias in aliases.items():
            if name not in METADATA[method]:
                raise SettingError(f"{method} can ask for {' and '.join(METADATA[method])}, not {name}")
            getattr(request, method).add_request(param=name, alias=alias)
        self._metadata_request = request
        return self

    def set_fit_request(self: Self, **aliases: Alias) -> Self:
        """Says whether `fit` wants `sample_weight`, under scikit-learn's metadata routing."""
        return self._set_request("fit", aliases)

    def set_partial_fit_request(self: Self, **aliases: Alias) -> Self:
        """Likewise for `partial_fit`, which may also want `classes`."""
        return self._set_request("partial_fit", aliases)

    def set_score_request(self: Self, **aliases: Alias) -> Self:
        """Likewise for `score`."""
        return self._set_request("score", aliases)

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
