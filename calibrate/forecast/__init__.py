"""`forecast`: a simulated cohort sent through the table, beside the table that players had."""
