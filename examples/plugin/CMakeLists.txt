# A project of its own, to copy. It builds against an installed gpuscope.
cmake_minimum_required(VERSION 3.16)
project(example_plugin LANGUAGES C)

find_package(gpuscope 0.1 REQUIRED)
gpuscope_add_plugin(example example.c)
