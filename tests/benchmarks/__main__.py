"""python -m tests.benchmarks [GROUP...] [--large] [--accuracy FOLDER] [--study FOLDER]"""

import argparse
from importlib import import_module

GROUPS = ["trees", "neighbours", "optimal", "ensembles", "evaluation", "loading", "commands", "app"]

parser = argparse.ArgumentParser(description="Time Hedgerow beside its peers, and print the ratios.")
parser.add_argument("groups", nargs="*", metavar="|".join(GROUPS))
parser.add_argument("--large", action="store_true", help="add the cases in which a peer takes minutes")
parser.add_argument("--accuracy", metavar="FOLDER", help="measure the defaults' error on each file in a folder")
parser.add_argument("--study", metavar="FOLDER", help="repeat Buntine and Niblett's study on their data in a folder")
arguments = parser.parse_args()
if arguments.accuracy:
    import_module("tests.benchmarks.accuracy").run(arguments.accuracy)
if arguments.study:
    import_module("tests.benchmarks.study").run(arguments.study)
for group in arguments.groups or GROUPS * (not (arguments.accuracy or arguments.study)):
    import_module(f"tests.benchmarks.{group}").run(arguments.large)
