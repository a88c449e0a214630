benchmark:
  source: recorded.cu
  flags: [-lcuda]
  buffers:
    done: {output: i32, size: 1, expect: 1}
  variants:
    all: {prepare: "record_copies(), record_products(), record_textures();", host: "finish<<<1, 1, 0, stream>>>(done)"}
measure: {audit: false}
