"""`governance doctor`: is this machine set up to run tasks?"""
