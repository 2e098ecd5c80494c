"""`OpDef`, and its parts for AI Core, AICPU, the host's CPU and MC2."""

from collections.abc import Callable
from typing import Self

from cpp_eval.host import IGNORED, method
from cpp_eval.machine import Machine
from cpp_eval.scalars import BOOL
from cpp_eval.stdlib.sequences import vector_of
from cpp_eval.stdlib.strings import STRING
from cpp_eval.values import AUTO, Type, call
from ops_app.catalogue.engine.builder.library import (
    CANN,
    FORMAT_CHECK,
    SECTION,
    SERVER_TYPE,
    Builder,
    RegisteredConfig,
)
from ops_app.catalogue.engine.builder.parameters import AttributeBuilder, ParameterBuilder
from ops_app.catalogue.engine.declared import Declared, Ports

DEFAULT_FLAGS = {
    "dynamicCompileStatic.flag": "true",
    "dynamicFormat.flag": "true",
    "dynamicRankSupport.flag": "true",
    "dynamicShapeSupport.flag": "true",
    "needCheckSupport.flag": "false",
    "precision_reduce.flag": "true",
}


class Settings(Builder):
    def __init__(self, settings: dict[str, str]) -> None:
        self.settings = settings

    @method("ExtendCfgInfo", STRING, STRING)
    def extend(self, run: Machine, key: str, value: str) -> Self:
        run.allocate(len(key) + len(value))
        self.settings[key] = value
        return self


def _setting(
    name: str, key: str, value_type: Type, spell: Callable[[object], str] = str
) -> Callable[..., Settings]:
    @method(name, value_type)
    def set_it(self: Settings, run: Machine, value: object) -> Settings:
        return self.extend(run, key, spell(value))

    return set_it


def _flag(name: str, key: str) -> Callable[..., Settings]:
    return _setting(name, f"{key}.flag", BOOL, lambda value: str(value).lower())


class HasPorts(Builder):
    ports: Ports
    allows_repeats = False  # whether a parameter may be declared again without a lint finding

    @method("Input", STRING)
    def input(self, run: Machine, name: str) -> ParameterBuilder:
        return self._parameter(run, self.ports.inputs, name)

    @method("Output", STRING)
    def output(self, run: Machine, name: str) -> ParameterBuilder:
        return self._parameter(run, self.ports.outputs, name)

    def _parameter(
        self, run: Machine, declared: dict[str, Declared], name: str
    ) -> ParameterBuilder:
        is_repeat = name in declared
        if not is_repeat:
            declared[name] = Declared(name, run.line(name))
        return ParameterBuilder(declared[name], is_repeat and not self.allows_repeats)


class CoreConfig(HasPorts, Settings):
    allows_repeats = True

    def __init__(self, run: Machine, soc: str | None = None) -> None:
        super().__init__({} if soc is None else dict(DEFAULT_FLAGS))
        self.ports = Ports()

    def copy(self, run: Machine) -> Self:
        run.spend(len(self.settings) + len(self.ports.all()))
        duplicate = type(self)(run)
        duplicate.settings, duplicate.ports = dict(self.settings), self.ports.copy()
        return duplicate

    compile_static = _flag("DynamicCompileStaticFlag", "dynamicCompileStatic")
    dynamic_format = _flag("DynamicFormatFlag", "dynamicFormat")
    dynamic_rank = _flag("DynamicRankSupportFlag", "dynamicRankSupport")
    dynamic_shape = _flag("DynamicShapeSupportFlag", "dynamicShapeSupport")
    check_support = _flag("NeedCheckSupportFlag", "needCheckSupport")
    reduce_precision = _flag("PrecisionReduceFlag", "precision_reduce")
    # Only older releases of CANN have these.
    asynchronous = _flag("AsyncFlag", "async")
    heavy = _flag("HeavyOpFlag", "heavyOp")
    pattern = _setting("OpPattern", "op.pattern", STRING)
    range_limit = _setting("RangeLimitValue", "rangeLimit.value", STRING)
    slice_pattern = _setting("SlicePatternValue", "slicePattern.value", STRING)


CONFIG = CANN.host_class("ops::OpAICoreConfig", CoreConfig)
CONFIG.constructor(CoreConfig)
CONFIG.constructor(CoreConfig, STRING)


class Core(Builder):
    def __init__(self) -> None:
        self.configs: dict[str, tuple[CoreConfig, int | None]] = {}

    @method("AddConfig", STRING)
    @method("AddConfig", STRING, CONFIG)
    def add_config(self, run: Machine, soc: str, config: CoreConfig | None = None) -> Self:
        self.configs[soc] = (config.copy(run) if config else CoreConfig(run, soc), run.line(soc))
        return self

    @method("SetTiling SetCheckSupport SetOpSelectFormat SetOpSupportInfo SetOpSpecInfo", AUTO)
    @method("SetTilingParse SetParamGeneralize LaunchWithZeroEleOutputTensors", AUTO)
    def set_callback(self, run: Machine, callback: object) -> Self:
        return self

    @method("GetTiling GetCheckSupport GetOpSelectFormat GetOpSupportInfo GetOpSpecInfo")
    @method("GetParamGeneralize")
    def callback(self, run: Machine) -> object:
        return IGNORED


class Cpu(Settings):
    def __init__(self, engine: str, kernel_library: str) -> None:
        defaults = {
            "engine": engine,
            "flagPartial": "False",
            "computeCost": "100",
            "flagAsync": "False",
            "opKernelLib": kernel_library,
            "kernelSo": "libcpu_kernels.so",
            "functionName": "RunCpuKernel",
            "userDefined": "False",
        }
        super().__init__({f"opInfo.{key}": value for key, value in defaults.items()})

    engine = _setting("Engine", "opInfo.engine", STRING)
    partial = _setting("FlagPartial", "opInfo.flagPartial", BOOL)
    cost = _setting("ComputeCost", "opInfo.computeCost", STRING)
    asynchronous = _setting("FlagAsync", "opInfo.flagAsync", BOOL)
    kernel_library = _setting("OpKernelLib", "opInfo.opKernelLib", STRING)
    kernel_so = _setting("KernelSo", "opInfo.kernelSo", STRING)
    function_name = _setting("FunctionName", "opInfo.functionName", STRING)
    user_defined = _setting("UserDefined", "opInfo.userDefined", BOOL)


class Mc2(Builder):
    def __init__(self) -> None:
        self.groups: dict[str, None] = {}

    @method("HcclGroup", AUTO)
    def add_groups(self, run: Machine, given: object) -> Self:
        names = [given] if isinstance(given, str) else vector_of(STRING).for_host(run, given)
        self.groups |= dict.fromkeys(map(str, names))
        return self

    @method("HcclServerType", SERVER_TYPE)
    @method("HcclServerType", SERVER_TYPE, AUTO)
    def server_type(self, run: Machine, *arguments: object) -> None:
        pass


class OperatorBuilder(HasPorts):
    def __init__(self, run: Machine, name: str) -> None:
        self.name = name
        self.ports = Ports()
        self.attributes: dict[str, AttributeBuilder] = {}
        self.core = Core()
        self.aicpu: Cpu | None = None
        self.host_cpu: Cpu | None = None
        self.mc2: Mc2 | None = None
        for each in run.emitted:
            if isinstance(each, RegisteredConfig) and each.operator == name:
                config = call(run, each.make, ())
                if not isinstance(config, CoreConfig):
                    raise CONFIG.mismatch(config)
                self.core.add_config(run, each.soc, config)

    @method("Attr", STRING)
    def attribute(self, run: Machine, name: str) -> AttributeBuilder:
        if name in self.attributes:
            self.attributes[name].is_repeat = True
        else:
            self.attributes[name] = AttributeBuilder(name, run.line(name))
        return self.attributes[name]

    @method("AICore")
    def get_core(self, run: Machine) -> Core:
        return self.core

    @method("AICPU")
    def get_aicpu(self, run: Machine) -> Cpu:
        self.aicpu = self.aicpu or Cpu("DNN_VM_AICPU", "AICPUKernel")
        return self.aicpu

    @method("HostCPU")
    def get_host_cpu(self, run: Machine) -> Cpu:
        self.host_cpu = self.host_cpu or Cpu("DNN_VM_HOST_CPU", "HOSTCPUKernel")
        return self.host_cpu

    @method("MC2")
    def get_mc2(self, run: Machine) -> Mc2:
        self.mc2 = self.mc2 or Mc2()
        return self.mc2

    @method("SetInferShape SetInferShapeRange SetInferDataType", AUTO)
    @method("FormatMatchMode", FORMAT_CHECK)
    @method("Comment", SECTION, STRING)
    @method("EnableFallBack")
    def ignore_setting(self, run: Machine, *arguments: object) -> Self:
        return self


CANN.host_class("ops::OpAICoreDef", Core)
CANN.host_class("ops::OpAICPUDef", Cpu)
CANN.host_class("ops::OpMC2Def", Mc2)
OP_DEF = CANN.host_class("ops::OpDef", OperatorBuilder)
OP_DEF.constructor(OperatorBuilder, STRING)
