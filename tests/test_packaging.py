import os
import subprocess
import sys
import sysconfig
import venv

import pytest

from tests.support import ROOT, require


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """An environment with the package built from the last commit, as `pip install git+...` builds it."""
    require("git", "git")
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    folder = tmp_path_factory.mktemp("installed")
    venv.create(folder)
    pip = sys.executable, "-m", "pip"
    run(*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", folder, f"git+{ROOT.as_uri()}")
    run(*pip, "--python", folder / "bin/python", "install", "--no-deps", *folder.glob("*.whl"))
    # A plain path brings the dependencies, and not the hook that points at the checkout.
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return folder


def test_the_wheel_holds_every_source_file_under_one_name(installed):
    [packages] = installed.glob("lib/*/site-packages")
    folders = "cli", "dashboards", "inference", "stream", "training"
    committed = run("git", "ls-tree", "-r", "--name-only", "HEAD", *folders, cwd=ROOT).splitlines()
    assert [name for name in committed if not (packages / "brandpulse" / name).is_file()] == []
    assert not (packages / "stream").exists()


def test_the_demo_runs_outside_the_checkout_without_torch_or_a_system_redis(installed):
    (installed / "hidden").mkdir()
    (installed / "hidden/torch.py").write_text("raise ImportError")
    env = os.environ | {"PATH": "", "PYTHONPATH": str(installed / "hidden")}
    assert "Net sentiment" in run(installed / "bin/brandpulse", "demo", cwd=installed, env=env, input="")
