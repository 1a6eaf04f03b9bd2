"""What every experiment needs: results and their rendering, plot style, progress, files and the job runner."""
