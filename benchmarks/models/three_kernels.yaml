name: three_kernels
description: Three independent kernels that share UB, and lean on two pipes. Rates are made up.
shape: [A, B, C]
tiles:
  a: {max: 8192, align: 256}
  a_buffers: {max: 4}
  b: {max: 8192, align: 256}
  b_buffers: {max: 4}
  c: {max: 8192, align: 256}
  c_buffers: {max: 4}
buffers:
  UB: 6 * a * a_buffers + 10 * b * b_buffers + 4 * c * (c_buffers + 3)
pipes:
  MTE2: ceil(A / a) * (900 / a_buffers + a / 16) + ceil(B / b) * (700 / b_buffers + b / 40) + ceil(C / c) * (500 / c_buffers + c / 24)
  VEC: ceil(A / a) * (50 * a_buffers + a / 32) + ceil(B / b) * (90 * b_buffers + b / 12) + ceil(C / c) * (120 * c_buffers + c / 20)
