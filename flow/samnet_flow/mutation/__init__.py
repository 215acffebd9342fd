"""Mutation testing: how many faults, planted by Yosys, do the tests catch?"""
