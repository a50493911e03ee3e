"""An object may go by several names. Only some of them are looked at after every test."""

from __future__ import annotations

from assay_trace.values import Fingerprint, key_of

# By file and name: its kind and fingerprint.
Found = dict[str, dict[str, tuple[str, Fingerprint]]]


def lending(found: Found, test_files: set[str]) -> set[str]:
    """The test files whose classes or values another module has too, and whose names its tests may thus alter."""
    lenders: set[str] = set()
    files_of: dict[int, set[str]] = {}
    for file, names in found.items():
        for _, value in names.values():
            lenders.update({each.partition("\0")[0] for each in value.holds} - {file})
            for each in value.mutable[:1]:
                files_of.setdefault(key_of(each), set()).add(file)
    return lenders.union(*(files for files in files_of.values() if len(files) > 1 and files <= test_files))


class Aliases:
    """`own_files` are the test files whose names are looked at only after their own tests."""

    def __init__(self, found: Found, own_files: set[str]) -> None:
        values = [(file, name, value) for file, names in found.items() for name, (_, value) in names.items()]
        # The smallest value that has an object changes least often for other reasons.
        values.sort(key=lambda each: (each[0] in own_files, len(each[2].mutable)), reverse=True)
        self._names = {key_of(part): f"{file}\0{name}" for file, name, value in values for part in value.mutable}
        # By a name that is always looked at, the names in those test files that have some of its objects.
        self.in_tests: dict[str, list[str]] = {}
        for file, name, value in values:
            for other in self.names_of(value) if file in own_files else ():
                if not other.startswith(file + "\0"):
                    self.in_tests.setdefault(other, []).append(f"{file}\0{name}")

    def names_of(self, value: Fingerprint) -> set[str]:
        """The names under which a change to this value would be seen."""
        return {name for part in value.mutable if (name := self._names.get(key_of(part)))}

    def has_name(self, value: object) -> bool:
        return key_of(value) in self._names
