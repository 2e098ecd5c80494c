"""Rows of a kernel_details.csv, made up."""

from traces_app.engine.kernels import group_kernels, read_kernels

HEADER = (
    "Name,Type,Accelerator Core,Start Time(us),Duration(us),"
    "Input Shapes,Input Data Types,Input Formats,Output Shapes,Output Data Types,Output Formats"
)


def row(
    kind, inputs, outputs, time=10, dtypes="DT_BF16", out="DT_BF16", formats="ND", core="AI_CORE"
):
    def each(text, shapes):
        return text if ";" in text else ";".join([text] * len(shapes.split(";")))

    cells = (inputs, each(dtypes, inputs), each(formats, inputs), outputs, each(out, outputs))
    quoted = ",".join(f'"{cell}"' for cell in (*cells, each("ND", outputs)))
    return f"{kind}_1,{kind},{core},0,{time},{quoted}"


def table(*rows):
    return "\n".join([HEADER, *rows])


def kernels(*rows):
    return group_kernels(read_kernels(table(*rows), "kernel_details.csv"))


STEP = (
    row("MatMulV3", "4096,1024;1024,4096", "4096,4096", 900),
    row("MatMulV3", "4096,1024;1024,4096", "4096,4096", 1100),
    row("MatMulV3", "64,1024;1024,4096", "64,4096", 1),
    row("RmsNorm", "4096,1024;1024", "4096,1024", 1200),
    row("Conv2D", "1,3,8,8;4,3,3,3", "1,4,8,8", 799),
    row("hcom_allReduce_", "N/A", "N/A", 5000, core="HCCL"),
)
