import ast

import pytest

from tests.support import ROOT

MAY_IMPORT = {
    "inference": set(),
    "stream": {"inference"},
    "dashboards": {"stream"},
    "training": {"inference"},
    "cli": {"inference", "stream", "dashboards", "training"},
}


def imports(folder):
    """Each file with a dotted name that it imports, at any depth."""
    for file in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from (
                    (file.relative_to(ROOT), (prefix + alias.name).split(".")) for alias in node.names
                )


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_a_folder_imports_only_the_folders_below_it(folder):
    allowed = MAY_IMPORT[folder] | {folder}
    assert [
        file for file, name in imports(folder) if name[0] == "brandpulse" and name[1] not in allowed
    ] == []


@pytest.mark.parametrize("folder", sorted(MAY_IMPORT.keys() - {"training"}))
def test_only_training_imports_torch(folder):
    assert [file for file, name in imports(folder) if name[0] == "torch"] == []


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_only_the_store_knows_redis(folder):
    knowing = [file for file, name in imports(folder) if name[0] == "redis" or name[2:4] == ["store", "keys"]]
    assert [file for file in knowing if not file.is_relative_to("stream/store")] == []
