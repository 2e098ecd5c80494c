"""Number formats, reference kernels, case files and precision standards."""
