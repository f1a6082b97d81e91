"""Does to observerd what laptops do, and checks that nothing is lost."""
