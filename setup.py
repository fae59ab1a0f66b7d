"""Copies the configs and the sample into the built package. All else is in setup.cfg.

Links would do in a checkout, but a zip, or git on Windows, turns them into text files.
"""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithStarter(build_py):
    def run(self) -> None:
        super().run()
        starter = Path(self.build_lib, "cmtb_plugin", "starter")
        # An earlier build may have left a config that has since been removed.
        shutil.rmtree(starter, ignore_errors=True)
        shutil.copytree("experiments", starter / "experiments")
        shutil.copytree("fixtures/sample", starter / "sample")


setup(cmdclass={"build_py": BuildWithStarter})
