"""The attributes of a function or a call, at one place in its signature."""

from .api import api, context, counted, filled
from .types import Type


def _kind(name: str) -> int:
    kind = api.GetEnumAttributeKindForName(*counted(name))
    assert kind, f"LLVM has no attribute {name}"
    return kind


class Attributes:
    WHOLE, RESULT = -2, -1

    def __init__(self, owner: int, place: int, *, of_call: bool) -> None:
        self._at, self._of_call = (owner, place + 1), of_call

    def __contains__(self, name: str) -> bool:
        return bool(self._find(name))

    def number(self, name: str) -> int | None:
        return api.GetEnumAttributeValue(found) if (found := self._find(name)) else None

    def type(self, name: str) -> Type | None:
        return Type(api.GetTypeAttributeValue(found)) if (found := self._find(name)) else None

    def add(self, *names: str, **values: int) -> None:
        """A value is a number or a Type."""
        for name, value in (dict.fromkeys(names, 0) | values).items():
            create = api.CreateTypeAttribute if isinstance(value, Type) else api.CreateEnumAttribute
            self._add(create(context(), _kind(name), value))

    def remove(self, *names: str) -> None:
        remove = api.RemoveCallSiteEnumAttribute if self._of_call else api.RemoveEnumAttributeAtIndex
        for name in names:
            remove(*self._at, _kind(name))

    def set_option(self, key: str, value: str) -> None:
        """For the attributes that are text, such as "frame-pointer"="none"."""
        self._add(api.CreateStringAttribute(context(), *counted(key), *counted(value)))

    def has_option(self, key: str) -> bool:
        assert not self._of_call
        return bool(api.GetStringAttributeAtIndex(*self._at, *counted(key)))

    def copy_to(self, other: "Attributes") -> None:
        count = (api.GetCallSiteAttributeCount if self._of_call else api.GetAttributeCountAtIndex)(*self._at)
        get = api.GetCallSiteAttributes if self._of_call else api.GetAttributesAtIndex
        for attribute in filled(lambda to: get(*self._at, to), count):
            other._add(attribute)

    def _find(self, name: str) -> int | None:
        get = api.GetCallSiteEnumAttribute if self._of_call else api.GetEnumAttributeAtIndex
        return get(*self._at, _kind(name))

    def _add(self, attribute: int) -> None:
        (api.AddCallSiteAttribute if self._of_call else api.AddAttributeAtIndex)(*self._at, attribute)
