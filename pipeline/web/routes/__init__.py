"""The JSON routes, with one module for each view of the explorer."""
