"""The pages of the Tiling area, a module for each thing that they show."""
