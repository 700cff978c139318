"""The files of a calibration project."""
