"""Kinds of aten operator that are told apart by name."""

# They launch no kernel, unless a reshape has to copy.
VIEW_NAMES = frozenset(
    """
    _reshape_alias _unsafe_view alias as_strided chunk detach detach_ diagonal expand expand_as
    flatten lift_fresh mT movedim narrow numpy_T permute reshape reshape_as resolve_conj resolve_neg
    select slice split split_with_sizes squeeze squeeze_ swapaxes t transpose transpose_ unbind
    unflatten unfold unsqueeze unsqueeze_ view view_as view_as_complex view_as_real
    """.split()  # noqa: SIM905
)

# The host needs a value from the device, or the size of a result that depends on values.
SYNCHRONISING_NAMES = frozenset(
    """
    _local_scalar_dense _unique _unique2 allclose argwhere bincount equal is_nonzero item
    masked_select nonzero nonzero_numpy unique_consecutive unique_dim
    """.split()  # noqa: SIM905
)

# Their results are random or not initialised, so two right kernels need not agree.
UNREPEATABLE_NAMES = frozenset(
    """
    bernoulli bernoulli_ cauchy_ empty_like exponential_ geometric_ log_normal_ multinomial
    new_empty new_empty_strided normal normal_ poisson rand_like randint_like randn_like random_
    uniform_
    """.split()  # noqa: SIM905
)
