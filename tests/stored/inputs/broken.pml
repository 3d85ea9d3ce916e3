init { missing = 1 }
