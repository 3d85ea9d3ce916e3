search non-progress
