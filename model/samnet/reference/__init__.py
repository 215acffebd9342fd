"""The reference trainer: the equations in fixed point, and the compiled loop that runs them."""
