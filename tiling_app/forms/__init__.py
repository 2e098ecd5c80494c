"""Forms whose fields are the axes and limits of one model."""
