// Arithmetic that is too wide to overflow, for stating what the core's must give.
package formal_pkg;

  typedef logic signed [39:0] wide_t;

  function automatic wide_t held(wide_t value, int bits);
    wide_t limit;
    limit = wide_t'(1) << (bits - 1);
    return value >= limit ? limit - 1 : value < -limit ? -limit : value;
  endfunction

  // ⌊29·value/32⌋
  function automatic wide_t leak(wide_t value);
    return ((value <<< 5) - (value + (value <<< 1))) >>> 5;
  endfunction

endpackage
