// A simulation model of the ECP5's block RAM, for which Yosys has none. It covers what Yosys's mapping uses:
// rising clocks, no output register, a synchronous reset, and zeros at power-up.
module DP16KD #(
    parameter int DATA_WIDTH_A = 18,
    parameter int DATA_WIDTH_B = 18,
    parameter     WRITEMODE_A  = "NORMAL",
    parameter     WRITEMODE_B  = "NORMAL"
) (
    input  logic CLKA, CEA, OCEA, WEA, RSTA, CSA2, CSA1, CSA0,
    input  logic ADA13, ADA12, ADA11, ADA10, ADA9, ADA8, ADA7, ADA6, ADA5, ADA4, ADA3, ADA2, ADA1, ADA0,
    input  logic DIA17, DIA16, DIA15, DIA14, DIA13, DIA12, DIA11, DIA10, DIA9, DIA8, DIA7, DIA6, DIA5, DIA4,
                 DIA3, DIA2, DIA1, DIA0,
    output logic DOA17, DOA16, DOA15, DOA14, DOA13, DOA12, DOA11, DOA10, DOA9, DOA8, DOA7, DOA6, DOA5, DOA4,
                 DOA3, DOA2, DOA1, DOA0,
    input  logic CLKB, CEB, OCEB, WEB, RSTB, CSB2, CSB1, CSB0,
    input  logic ADB13, ADB12, ADB11, ADB10, ADB9, ADB8, ADB7, ADB6, ADB5, ADB4, ADB3, ADB2, ADB1, ADB0,
    input  logic DIB17, DIB16, DIB15, DIB14, DIB13, DIB12, DIB11, DIB10, DIB9, DIB8, DIB7, DIB6, DIB5, DIB4,
                 DIB3, DIB2, DIB1, DIB0,
    output logic DOB17, DOB16, DOB15, DOB14, DOB13, DOB12, DOB11, DOB10, DOB9, DOB8, DOB7, DOB6, DOB5, DOB4,
                 DOB3, DOB2, DOB1, DOB0
);

  // With a width of 36, port A only writes and port B only reads, each with the data pins of both.
  localparam logic Wide = DATA_WIDTH_A == 36 || DATA_WIDTH_B == 36;

  logic [8:0] bytes[2048];  // widths below 9 leave out each byte's top bit
  logic [13:0] address_a, address_b;
  logic [17:0] in_a, in_b, out_a, out_b;
  logic [35:0] read_a = '0, read_b = '0;

  initial for (int n = 0; n < 2048; n++) bytes[n] = '0;

  assign address_a = {ADA13, ADA12, ADA11, ADA10, ADA9, ADA8, ADA7, ADA6, ADA5, ADA4, ADA3, ADA2, ADA1,
      ADA0};
  assign in_a = {DIA17, DIA16, DIA15, DIA14, DIA13, DIA12, DIA11, DIA10, DIA9, DIA8, DIA7, DIA6, DIA5, DIA4,
      DIA3, DIA2, DIA1, DIA0};
  assign {DOA17, DOA16, DOA15, DOA14, DOA13, DOA12, DOA11, DOA10, DOA9, DOA8, DOA7, DOA6, DOA5, DOA4, DOA3,
      DOA2, DOA1, DOA0} = out_a;
  assign address_b = {ADB13, ADB12, ADB11, ADB10, ADB9, ADB8, ADB7, ADB6, ADB5, ADB4, ADB3, ADB2, ADB1,
      ADB0};
  assign in_b = {DIB17, DIB16, DIB15, DIB14, DIB13, DIB12, DIB11, DIB10, DIB9, DIB8, DIB7, DIB6, DIB5, DIB4,
      DIB3, DIB2, DIB1, DIB0};
  assign {DOB17, DOB16, DOB15, DOB14, DOB13, DOB12, DOB11, DOB10, DOB9, DOB8, DOB7, DOB6, DOB5, DOB4, DOB3,
      DOB2, DOB1, DOB0} = out_b;

  // A port of 36 bits takes the data pins of both.
  assign {out_b, out_a} = DATA_WIDTH_B == 36 ? read_b : {read_b[17:0], read_a[17:0]};

  function automatic logic [35:0] read(int width, logic [13:0] address);
    logic [35:0] data = 36'(bytes[address[13:3]]) >> (address[2:0] & -width);
    for (int n = 0; n < width / 9; n++) data[9*n+:9] = bytes[(address[13:3] & -(width / 9)) + n];
    return data;
  endfunction

  // In a word of several bytes, the lowest address bits enable them.
  task automatic write(int width, logic [13:0] address, logic [35:0] data);
    if (width < 9) begin
      for (int n = 0; n < width; n++) bytes[address[13:3]][(address[2:0] & -width) + n] <= data[n];
    end
    for (int n = 0; n < width / 9; n++) begin
      if (width == 9 || address[n]) bytes[(address[13:3] & -(width / 9)) + n] <= data[9*n+:9];
    end
  endtask

  always @(posedge CLKA) begin
    if (CEA && WEA) write(DATA_WIDTH_A, address_a, {in_b, in_a});
    if (CEA && (!WEA || WRITEMODE_A == "READBEFOREWRITE")) read_a <= read(DATA_WIDTH_A, address_a);
    if (CEA && WEA && WRITEMODE_A == "WRITETHROUGH") read_a <= 36'(in_a);
    if (RSTA) read_a <= '0;
  end

  always @(posedge CLKB) begin
    if (CEB && WEB) write(DATA_WIDTH_B, address_b, 36'(in_b));
    if (CEB && (!WEB || WRITEMODE_B == "READBEFOREWRITE")) read_b <= read(DATA_WIDTH_B, address_b);
    if (CEB && WEB && WRITEMODE_B == "WRITETHROUGH") read_b <= 36'(in_b);
    if (RSTB) read_b <= '0;
  end

endmodule
