"""Getting the course to its readers: JupyterLab, slides, handouts and the web edition."""
