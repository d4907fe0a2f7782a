"""Reading the catalog for one person: every query here leaves out the datasets that they may not see."""
