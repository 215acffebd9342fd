"""`make bench`: how fast the RTL simulates and the model trains, each beside its peer in the same run."""

from benchmarks import own_model, simulation, software

if __name__ == "__main__":
    simulation.main()
    print()
    software.main()
    print()
    own_model.main()
