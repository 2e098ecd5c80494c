"""Engine values as charts. Every axis of cost says that it is an estimate."""
