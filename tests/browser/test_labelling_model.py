import os
import shutil
import subprocess
from pathlib import Path

import pytest

import axcal.report.html


@pytest.mark.slow
def test_the_model_of_the_labelling_page():
    if not shutil.which("node"):
        pytest.skip("needs node on the PATH")
    templates = Path(axcal.report.html.__file__).with_name("templates")
    run = subprocess.run(
        ["node", Path(__file__).with_name("labelling_model.test.js")],
        env=os.environ | {"TEMPLATES": str(templates)},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
