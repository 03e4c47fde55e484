"""Finding faults in a rubric."""
