SECTIONS {
  .image 0 : { *(.text.start) *(.text*) *(.*rodata*) *(.*data*) *(.*bss*) }
  /DISCARD/ : { *(.eh_frame*) }
}
