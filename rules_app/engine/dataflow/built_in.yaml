# The built-in dataflow rules. docs/dataflow-rules.md describes the language.
#
# A block goes to the first rule that takes it, so the API that fuses most comes first.
# Chips, dtypes and limits are from each rule's source: op-plugin at 517f2e7d, whose
# derivatives.yaml says which APIs have a backward, and ops-nn at e5c3fa932. None of these sources
# gives the first CANN version that has an API, so no rule has `cann`.
dataflow_rules:
  # Normalisation

  - api: torch_npu.npu_gemma_rms_norm
    source: op-plugin, codegen/templates/_op_plugin_docs.py; ops-nn, norm/gemma_rms_norm
    chips:
      ascend910b: &floats [float16, bfloat16, float32]
      ascend910_93: *floats
      ascend950: *floats
      ascend910: []
      ascend310p: []
      ascend310b: []
    backward: false
    names:
      - (pow|square)-mean-add-rsqrt-mul-(to){0,1}-add-mul
    forms:
      - &gemma
        match: y = x * rsqrt(mean(x ** 2, -1) + eps) * (1 + weight)
        numbers: [eps]
        unless: &centred
          - x = z - mean(z, -1)  # that is LayerNorm
        where: &one_weight_for_each_column
          - weight.shape == x.shape[-1:]
          - y.shape == x.shape
        replace: y = torch_npu.npu_gemma_rms_norm(x, weight.to(x.dtype), epsilon=eps)[0]

  - api: torch_npu.npu_add_rms_norm
    source: op-plugin, torch_npu-npu_add_rms_norm.md
    chips:
      ascend910b: *floats
      ascend910_93: *floats
      ascend950: *floats
      ascend310p: &older_floats [float16, float32]
    backward: false
    names:
      - add-(to){0,1}-(pow|square)-mean-add-rsqrt-mul-(to|type_as){0,1}-mul
    forms:
      - match: |
          total = x + residual
          y = total * rsqrt(mean(total ** 2, -1) + eps) * weight
        numbers: [eps]
        where:
          - x.shape == residual.shape == y.shape
          - weight.shape == x.shape[-1:]
        limits:
          - x.dtype == residual.dtype == weight.dtype
        replace: y, _, total = torch_npu.npu_add_rms_norm(x, residual, weight, epsilon=eps)
        notes: &sum_moves
          - The call also makes the sum. Remove the addition before the norm, and use `total` where its result was used.

  - api: torch_npu.npu_rms_norm
    source: op-plugin, torch_npu-npu_rms_norm.md; ops-nn, norm/rms_norm
    chips:
      ascend910b: *floats
      ascend910_93: *floats
      ascend950: *floats
      ascend910: *older_floats
      ascend310p: *older_floats
      ascend310b: []
    backward: true
    names:
      - (pow|square)-mean-add-rsqrt-mul-(to|type_as){0,1}-(mul){0,1}
    forms:
      - <<: *gemma
        replace: y = torch_npu.npu_rms_norm(x, 1 + weight.to(torch.float32), epsilon=eps)[0]
      - match: y = x * rsqrt(mean(x ** 2, -1) + eps) * weight
        numbers: [eps]
        unless: *centred
        where: *one_weight_for_each_column
        let:
          gamma: weight if weight.dtype == float32 else weight.to(x.dtype)
        replace: y = torch_npu.npu_rms_norm(x, gamma, epsilon=eps)[0]
      - match: y = rms_norm(x, _, weight, eps or None)
        numbers: [eps]
        where: *one_weight_for_each_column
        replace: |
          y = torch_npu.npu_rms_norm(
              x, weight, epsilon=eps if has(eps) else torch.finfo(torch.float32).eps)[0]
      - match: y = x * rsqrt(mean(x ** 2, -1) + eps)
        numbers: [eps]
        unless: *centred
        where: [y.shape == x.shape]
        replace: y = torch_npu.npu_rms_norm(x, x.new_ones(x.shape[-1]), epsilon=eps)[0]
        notes:
          - This norm has no weight. Make the vector of ones once, and keep it as a buffer.

  - api: torch_npu.npu_add_layer_norm
    source: op-plugin, op_plugin_functions.yaml; ops-nn, norm/add_layer_norm
    chips: &all_but_the_oldest
      ascend910b: *floats
      ascend910_93: *floats
      ascend950: *floats
      ascend310p: *older_floats
      ascend910: []
      ascend310b: []
    backward: true
    names:
      - add-layer_norm
    forms:
      - match: |
          total = x + residual
          y = layer_norm(total, _, weight, bias, eps)
        numbers: [eps]
        where:
          - x.shape == residual.shape == y.shape
          - weight.shape == bias.shape == x.shape[-1:]
        limits:
          - x.dtype == residual.dtype
        replace: |
          y, _, _, total = torch_npu.npu_add_layer_norm(
              x, residual, weight, bias, epsilon=eps, additional_output=True)
        notes: *sum_moves

  # Rotary position embedding

  - api: torch_npu.npu_rotary_mul
    source: op-plugin, torch_npu-npu_rotary_mul.md
    chips:
      ascend910b: *floats
      ascend910_93: *floats
      ascend910: *older_floats
      ascend310p: *older_floats
    backward: true
    names:
      - (mul){0,1}-(slice|chunk|split){1,2}-(mul){0,1}-neg-cat-(mul){1,2}-add
    forms:
      - &rotary
        match: |
          a = first_half(x)
          b = second_half(x)
          y = x * cos + (cat(-b, a, -1) or -cat(b, -a, -1)) * sin
        let:  # the API wants them with as many axes as x
          missing: x.ndim - cos.ndim
          c: cos.to(x.dtype) if missing == 0 else cos.to(x.dtype)[None] if missing == 1 else cos.to(x.dtype)[None, None]
          s: sin.to(x.dtype) if missing == 0 else sin.to(x.dtype)[None] if missing == 1 else sin.to(x.dtype)[None, None]
        where:
          - y.shape == x.shape
          - cos.shape == sin.shape and cos.shape[-1] > 1
        limits:
          - x.ndim in (3, 4) and x.ndim - cos.ndim <= 2
          - x.shape[-1] < 896
          - x.ndim == 4 and x.shape[-1] == 128 or chip not in ('ascend310p', 'ascend910')
        replace: y = torch_npu.npu_rotary_mul(x, c, s)
      - <<: *rotary
        match: |
          a = first_half(x)
          b = second_half(x)
          y = cat(a * cos - b * sin, b * cos + a * sin, -1)
        replace: y = torch_npu.npu_rotary_mul(x, torch.cat((c, c), -1), torch.cat((s, s), -1))
        notes: &widened
          - The API takes an angle for every element of a head. Widen `cos` and `sin` once, where they are made.
      - <<: *rotary
        match: |
          a = evens(x)
          b = odds(x)
          y = cat(a * cos - b * sin, b * cos + a * sin, -1)
        replace: |
          y = torch_npu.npu_rotary_mul(
              torch.cat((x[..., ::2], x[..., 1::2]), -1), torch.cat((c, c), -1), torch.cat((s, s), -1))
        notes:
          - The API takes an angle for every element of a head. Widen `cos` and `sin` once, where they are made.
          - To save the copy of `x`, reorder the rows of the weight that makes it, so that each head has its even elements first.
      - &interleaved
        <<: *rotary
        match: y = x * cos + interleave(-odds(x), evens(x)) * sin
        limits:
          - x.ndim in (3, 4) and x.ndim - cos.ndim <= 2
          - x.shape[-1] < 896
          - prod(cos.shape[:-1]) == max(cos.shape[:-1])  # one table for all batches and heads
          - chip not in ('ascend310p', 'ascend910')  # they have only the half mode
        replace: y = torch_npu.npu_rotary_mul(x, c, s, rotary_mode="interleave")
      - <<: *interleaved
        match: |
          a = evens(x)
          b = odds(x)
          y = interleave(a * cos - b * sin, b * cos + a * sin)
        replace: |
          y = torch_npu.npu_rotary_mul(
              x, c.repeat_interleave(2, -1), s.repeat_interleave(2, -1), rotary_mode="interleave")
        notes: *widened
      - match: y = reshape(view_as_real(view_as_complex(reshape(x)) * turn))
        let:
          t: turn if turn.ndim == x.ndim else turn[None] if turn.ndim == x.ndim - 1 else turn[None, None]
        where:
          - y.shape == x.shape and x.shape[-1] == 2 * turn.shape[-1]
        limits:
          - x.ndim in (3, 4) and x.shape[-1] < 896
          - prod(turn.shape[:-1]) == max(turn.shape[:-1])
          - chip not in ('ascend310p', 'ascend910')
        replace: |
          y = torch_npu.npu_rotary_mul(
              x, t.real.repeat_interleave(2, -1).to(x.dtype), t.imag.repeat_interleave(2, -1).to(x.dtype),
              rotary_mode="interleave")
        notes:
          - Make the two real tables once, in place of the complex `turn`.

  # Attention

  - api: torch_npu.npu_prompt_flash_attention
    source: op-plugin, torch_npu-npu_prompt_flash_attention.md
    chips:
      ascend910b: [float16, bfloat16]
      ascend910_93: [float16, bfloat16]
      ascend310p: [float16]
    backward: false
    forms:
      - match: |
          scaled = q @ k.mT * scale
          y = softmax(masked_fill(scaled, mask, fill) or scaled, -1) @ v
        numbers: [scale, fill]
        let:
          hidden: mask.expand(-1, -1, q.shape[2], -1) if mask.ndim == 4 else mask.expand(q.shape[2], -1)
        where:
          - q.ndim == 4 and k.shape == v.shape and q.shape[:2] == k.shape[:2]
          - fill <= -10000
          - mask.ndim == 2 or mask.ndim == 4 and mask.shape[1] == 1
          - mask.shape[-1] == k.shape[2] and y.shape == q.shape
        limits:
          - q.shape[1] <= 256 and q.shape[3] <= 512 and q.shape[3] % 16 == 0
        dtype: v.dtype
        replace: |
          y = torch_npu.npu_prompt_flash_attention(
              q.to(v.dtype).contiguous(), k.to(v.dtype).contiguous(), v.contiguous(),
              num_heads={q.shape[1]}, input_layout="BNSD", scale_value=scale,
              atten_mask=hidden.contiguous(), next_tokens=2147483647)
        notes:
          - No row of `mask` may hide every key.
          - The attention weights are never made, so they cannot be returned.

  - api: torch_npu.npu_fusion_attention
    source: op-plugin, torch_npu-npu_fusion_attention.md
    chips:
      ascend910b: *floats
      ascend950: *floats
    backward: true
    names:
      - (matmul|bmm|baddbmm)-(mul|div|add|add_|slice|view|to|masked_fill|masked_fill_){0,6}-softmax-(to|type_as|dropout){0,3}-(matmul|bmm)
    forms:
      - match: |
          scaled = q @ k.mT * scale
          hidden = masked_fill(scaled, mask, fill) or scaled
          biased = hidden + bias or hidden + bias + extra
          logits = masked_fill(biased, mask, fill) or clamp_min(biased, floor) or biased or hidden
          shifted = logits - amax(logits, -1) or logits
          weights = softmax(shifted, -1)
          powers = exp(shifted)
          y = (dropout(weights, rate) or weights) @ v or powers @ v / sum(powers, -1)
        numbers: [scale, fill, floor, rate]
        let:
          # A program that folds the heads into the batch unfolds them to add its bias.
          heads: q.shape[1] if q.ndim == 4 else biased.shape[1] if has(biased) and biased.ndim == 4 else 1
          query: q.to(v.dtype) if q.ndim == 4 else q.to(v.dtype).reshape(-1, {heads}, *q.shape[-2:])
          key: k.to(v.dtype) if q.ndim == 4 else k.to(v.dtype).reshape(-1, {heads}, *k.shape[-2:])
          value: v if v.ndim == 4 else v.reshape(-1, {heads}, *v.shape[-2:])
          added: bias + extra if has(extra) else bias
          added4: added if bias.ndim == 4 else added[:, None] if bias.ndim == biased.ndim == 3 else added[None] if bias.ndim == 3 else added[None, None]
          mask4: mask if mask.ndim == 4 else mask[:, None] if mask.ndim == q.ndim == 3 else mask[None] if mask.ndim == 3 else mask[None, None]
          call: >-
            torch_npu.npu_fusion_attention(query, key, value, head_num={heads}, input_layout="BNSD",
            pse=(added4 / scale).to(v.dtype).clamp(min=torch.finfo(v.dtype).min).expand(-1, {heads}, q.shape[-2], -1),
            atten_mask=mask4.expand(-1, -1, q.shape[-2], -1), scale=scale, keep_prob={1 - rate})[0]
        where:
          - 2 <= q.ndim == k.ndim and v.ndim >= 2 and logits.shape[-1] == k.shape[-2]
          - prod(k.shape[:-1]) == prod(v.shape[:-1]) and prod(q.shape[:-1]) == prod(y.shape[:-1])
          - fill <= -10000
          - floor <= -10000
          - extra.ndim <= bias.ndim
          - powers.shape == logits.shape
        limits:
          - q.shape[:-2] == k.shape[:-2] or q.ndim == 4 and k.shape[:2] == (q.shape[0], 1)
          - v.shape[-1] <= q.shape[-1] <= 768 and heads <= 256
          - 2 <= bias.ndim <= biased.ndim <= 4 and bias.shape[-1] == k.shape[-2]
          - 2 <= mask.ndim <= 4 and mask.shape[-1] == k.shape[-2]
          - mask.ndim == 2 or q.ndim == 4 or mask.ndim == q.ndim == 3 and heads == 1
        dtype: v.dtype
        replace: y = call if q.ndim == y.ndim == 4 else call.reshape(*v.shape[:-2], *q.shape[-2:-1], -1)
        notes:
          - The API adds pse before it scales, so `bias` is divided by the scale. If `bias` only hides keys (each value is 0 or very negative), pass atten_mask=bias < 0 in place of pse, which needs less memory.
          - If `k` and `v` are repeated to have as many heads as `q`, pass them as they were before.
          - The attention weights are never made, so they cannot be returned.
          - Its doc offers it for training, and not in graph mode.

  # Gated activations

  - api: torch_npu.npu_swiglu
    source: op-plugin, torch_npu-npu_swiglu.md; ops-nn, activation/swi_glu
    chips: *all_but_the_oldest
    backward: true
    names:
      - silu-(linear){0,1}-mul
    forms:
      - match: y = silu(first_half(x)) * second_half(x)
        replace: y = torch_npu.npu_swiglu(x, dim=-1)
      - match: y = silu(gate) * up
        where: [gate.shape == up.shape]
        replace: y = torch_npu.npu_swiglu(torch.cat((gate, up.to(gate.dtype)), -1), dim=-1)
        notes: &joined
          - The copy that torch.cat makes costs what the call saves. If two linear layers make `gate` and `up` from one input, join their weights once, as torch.cat((gate_weight, up_weight)), and pass that one layer's output.

  - api: torch_npu.npu_geglu
    source: op-plugin, codegen/templates/_op_plugin_docs.py; ops-nn, activation/ge_glu_v2
    chips: *all_but_the_oldest
    backward: true
    names:
      - gelu-(linear){0,1}-mul
    forms:
      - match: y = gelu(first_half(x), approximate) * second_half(x)
        numbers: [approximate]
        let: &gelu_kind
          kind: 1 if approximate == "tanh" else 0
        replace: y = torch_npu.npu_geglu(x, dim=-1, approximate=kind, activate_left=True)[0]
      - match: y = first_half(x) * gelu(second_half(x), approximate)
        numbers: [approximate]
        let: *gelu_kind
        replace: y = torch_npu.npu_geglu(x, dim=-1, approximate=kind, activate_left=False)[0]
      - match: y = gelu(gate, approximate) * up
        numbers: [approximate]
        let: *gelu_kind
        where: [gate.shape == up.shape]
        replace: |
          y = torch_npu.npu_geglu(
              torch.cat((gate, up.to(gate.dtype)), -1), dim=-1, approximate=kind, activate_left=True)[0]
        notes: *joined

  # Mixture of experts

  - api: torch_npu.npu_moe_gating_top_k_softmax
    source: op-plugin, torch_npu-npu_moe_gating_top_k_softmax.md
    chips: &a2_and_a3
      ascend910b: *floats
      ascend910_93: *floats
    backward: false
    names:
      - softmax-topk
    forms:
      - match: weights, experts = topk(softmax(x, -1), k, -1, True)
        numbers: [k]
        where:
          - x.shape[-1] <= 2048  # more is a vocabulary, not a set of experts
        limits:
          - x.ndim in (2, 3) and k <= 1024
        replace: |
          weights, experts, _ = torch_npu.npu_moe_gating_top_k_softmax(x, k=k)
          experts = experts.long()

  - api: torch_npu.npu_moe_gating_top_k
    source: op-plugin, torch_npu-npu_moe_gating_top_k.md
    chips: *a2_and_a3
    backward: true
    forms:
      - match: weights, experts = topk(softmax(x, -1), k, -1, True)
        numbers: [k]
        where:
          - x.shape[-1] <= 2048
        limits:
          - x.ndim == 2 and x.shape[1] > 2
        replace: |
          weights, experts, _ = torch_npu.npu_moe_gating_top_k(x, k, norm_type=0)
          experts = experts.long()
      - match: |
          scores = sigmoid(x)
          choice = scores + bias
          grouped = reshape(choice)
          best_two, _ = topk(grouped, 2, -1, True)
          _, groups = topk(sum(best_two, -1), k_group, -1, True)
          allowed = to(reshape(expand(scatter(zeros_like(_), 1, groups, 1))))
          _, experts = topk(masked_fill(choice, bitwise_not(allowed), -inf), k, -1, True)
          picked = gather(scores, 1, experts)
          weights = picked / (sum(picked, -1) + eps) * factor
        numbers: [k, k_group, eps, factor]
        where:
          - choice.shape == x.shape and bias.shape == x.shape[-1:] and grouped.ndim == 3
        limits:
          - x.ndim == 2 and x.shape[1] <= 2048 and grouped.shape[2] > 2
        replace: |
          weights, experts, _ = torch_npu.npu_moe_gating_top_k(
              x, k, bias=bias.to(x.dtype), k_group=k_group, group_count={grouped.shape[1]},
              group_select_mode=1, norm_type=1, routed_scaling_factor=factor, eps=eps)
          experts = experts.long()

  - api: torch_npu.npu_grouped_matmul
    source: op-plugin, torch_npu-npu_grouped_matmul.md
    chips:
      <<: *a2_and_a3
      ascend310p: [float16]
    backward: false
    forms:
      - match: y = x @ select(weights, 0).mT
        where: &one_matrix_for_each_expert
          - x.ndim == 2 and weights.ndim == 3 and weights.shape[0] > 1
        replace: |
          y = torch_npu.npu_grouped_matmul(
              [x], [weights.mT], group_list=counts, group_list_type=1, group_type=0, split_item=2)[0]
        notes: &loop_goes
          - One call takes the place of the loop over experts. `x` then holds the tokens of all experts, sorted by expert, and counts is an int64 tensor of how many each has.
      - match: y = x @ select(weights, 0)
        where: *one_matrix_for_each_expert
        replace: |
          y = torch_npu.npu_grouped_matmul(
              [x], [weights], group_list=counts, group_list_type=1, group_type=0, split_item=2)[0]
        notes: *loop_goes
      - match: |
          x = index(tokens)
          y = x @ weight.mT
        where:
          - x.ndim == weight.ndim == 2 and prod(tokens.shape[:-2]) == 1 and tokens.ndim >= 2
        replace: |
          x = tokens.flatten(0, -2)[order]
          y = torch_npu.npu_grouped_matmul(
              [x], [weights.mT], group_list=counts, group_list_type=1, group_type=0, split_item=2)[0]
        notes:
          - This applies if the line runs once for each expert. Stack each `weight` once, as weights. order lists the tokens' rows, sorted by expert, and counts is an int64 tensor of how many each expert has. Do the same for the experts' other layers.

  # Optimizers. Their base class refuses any parameter that is not float16 or float32.

  - api: optimizer.clip_grad_norm_fused_
    <<: &fused_optimizer
      source: op-plugin, docs/zh/custom_APIs/torch_npu-optim; torch_npu, optim/npu_fused_optim_base.py
      chips:
        ascend910b: *older_floats
        ascend910_93: *older_floats
        ascend910: *older_floats
    forms:
      - match: |
          norm = linalg_vector_norm(norms, norm_type)
          factor = clamp(max_norm / (norm + 1e-6), None, 1)
        numbers: [max_norm, norm_type]
        where: [norm.ndim == 0]
        dtype: norm.dtype
        replace: norm = optimizer.clip_grad_norm_fused_(max_norm, norm_type=norm_type)
        notes:
          - It takes the place of the whole call to clip_grad_norm_, and needs one of the optimizers of torch_npu.optim.

  - api: torch_npu.optim.NpuFusedAdamW
    <<: *fused_optimizer
    forms:
      - step: AdamW.step
        replace: |
          optimizer = torch_npu.optim.NpuFusedAdamW(
              params, lr=lr, betas=betas, eps=eps, weight_decay=weight_decay, amsgrad=amsgrad)
        notes: &same_parameters
          - Make it with the arguments of the optimizer that it replaces, after the model is on the NPU. From then on, no parameter may be moved, replaced or set to None.
          - Clear the gradients with optimizer.zero_grad(), and never set them to None.

  - api: torch_npu.optim.NpuFusedAdam
    <<: *fused_optimizer
    forms:
      - step: Adam.step
        replace: |
          optimizer = torch_npu.optim.NpuFusedAdam(
              params, lr=lr, betas=betas, eps=eps, weight_decay=weight_decay, amsgrad=amsgrad)
        notes: *same_parameters

  - api: torch_npu.optim.NpuFusedSGD
    <<: *fused_optimizer
    forms:
      - step: SGD.step
        replace: |
          optimizer = torch_npu.optim.NpuFusedSGD(
              params, lr=lr, momentum=momentum, dampening=dampening, weight_decay=weight_decay, nesterov=nesterov)
        notes: *same_parameters

  - api: torch_npu.optim.NpuFusedRMSprop
    <<: *fused_optimizer
    forms:
      - step: RMSprop.step
        replace: |
          optimizer = torch_npu.optim.NpuFusedRMSprop(
              params, lr=lr, alpha=alpha, eps=eps, weight_decay=weight_decay, momentum=momentum, centered=centered)
        notes: *same_parameters

  - api: torch_npu.optim.NpuFusedAdadelta
    <<: *fused_optimizer
    forms:
      - step: Adadelta.step
        replace: |
          optimizer = torch_npu.optim.NpuFusedAdadelta(
              params, lr=lr, rho=rho, eps=eps, weight_decay=weight_decay)
        notes: *same_parameters

  # The rest only judge what name patterns match, such as those of the vendor's rule file.

  - {api: torch_npu.optim.NpuFusedLamb, <<: *fused_optimizer}
  - {api: torch_npu.optim.NpuFusedAdamP, <<: *fused_optimizer}
  - {api: torch_npu.optim.NpuFusedBertAdam, <<: *fused_optimizer}
  - {api: torch_npu.optim.NpuFusedRMSpropTF, <<: *fused_optimizer}

  - api: torch.addmm
    checks_only: true
    forms:
      - match: y = bias + a @ b
        where: [a.ndim == b.ndim == 2]
        dtype: a.dtype
        replace: y = torch.addmm(bias, a, b)

  - api: torch_npu.npu_group_norm_silu
    source: op-plugin, torch_npu-npu_group_norm_silu.md
    checks_only: true
    backward: false
    forms:
      - match: y = silu(group_norm(x, groups, weight, bias, eps))
        numbers: [groups, eps]
        replace: y = torch_npu.npu_group_norm_silu(x, weight, bias, groups, eps)[0]

  - api: torch_npu.npu_scaled_masked_softmax
    source: op-plugin, torch_npu-npu_scaled_masked_softmax.md
    checks_only: true
    backward: true
    forms:
      - match: y = softmax(masked_fill(x * scale, mask, fill), -1)
        numbers: [scale, fill]
        where: [fill <= -10000]
        limits:
          - x.ndim == mask.ndim == 4 and x.shape[2:] == mask.shape[2:]
          - 32 <= min(x.shape[2:]) and max(x.shape[2:]) <= 4096
          - x.shape[2] % 32 == x.shape[3] % 32 == 0
        replace: y = torch_npu.npu_scaled_masked_softmax(x, mask, scale)

  - api: torch_npu.npu_confusion_transpose
    <<: &retired
      source: op-plugin, scrap_API.md
      retired: true
  - {api: torch_npu.npu_silu, <<: *retired}
  - {api: torch_npu.npu_mish, <<: *retired}
  - {api: torch_npu.npu_dtype_cast, <<: *retired}
  - {api: torch_npu.npu_transpose, <<: *retired}
  - {api: torch_npu.npu_reshape, <<: *retired}
  - {api: torch_npu.npu_bmmV2, <<: *retired}
  - {api: torch_npu.npu_layer_norm_eval, <<: *retired}
  - {api: torch_npu.npu_dropout_with_add_softmax, <<: *retired}
  - {api: torch_npu.npu_fused_attention_score, <<: *retired}
  - {api: torch_npu.npu_multi_head_attention, <<: *retired}
  - {api: torch_npu.npu_softmax_cross_entropy_with_logits, <<: *retired}
  - {api: torch_npu.npu_apply_adam, <<: *retired}
  - {api: torch_npu.npu_bert_apply_adam, <<: *retired}
