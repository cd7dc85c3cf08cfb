py.install_sources(
  '__init__.py',
  'arrays.pyi',
  'dlpack.pyi',
  'gate.pyi',
  'kernels.pyi',
  'memory.pyi',
  'processor.pyi',
  'status.pyi',
  'team.pyi',
  'walk.pyi',
  subdir: 'arraykit/_kernels',
)

# Cython's own support code is built once, for all modules to share.
shared = 'arraykit._kernels._cython'
cythonize = [cython.cmd_array(), '@INPUT@', '-o', '@OUTPUT@', '--shared', shared]

# GCC then interleaves independent vectors, whose chains would not fit the processor's window.
# It first has to unroll the loops over them.
gcc_flags = ['-fschedule-insns', '-fsched-pressure', '--param=max-completely-peeled-insns=2000']
kernel_flags = cc.get_id() == 'gcc' ? gcc_flags : []

# Module, source and compiler flags. The slowest to compile come first.
modules = []
if host_machine.cpu_family() == 'x86_64'
  modules += [
    ['x86_64_v4', 'kernels', ['-march=x86-64-v4', '-mprefer-vector-width=512']],
    ['x86_64_v3', 'kernels', ['-march=x86-64-v3']],
  ]
endif
modules += [['baseline', 'kernels', []]]
foreach name : ['arrays', 'dlpack', 'gate', 'memory', 'processor', 'status', 'team', 'walk']
  modules += [[name, name, []]]
endforeach

foreach module : modules
  name = module[0]
  py.extension_module(
    name,
    custom_target(
      input: module[1] + '.pyx',
      output: name + '.c',
      depfile: name + '.c.dep',
      command: [cythonize, kernel_args, '--depfile', '--module-name', 'arraykit._kernels.' + name],
    ),
    c_args: module[2] + (module[1] == 'kernels' ? kernel_flags : []),
    dependencies: [numpy, libm, threads] + (name == 'team' ? [openmp] : []),
    override_options: module[1] == 'kernels' ? [] : ['optimization=2'],
    subdir: 'arraykit/_kernels',
    install: true,
  )
endforeach

py.extension_module(
  '_cython',
  custom_target(
    output: '_cython.c',
    command: [cython.cmd_array(), python_args, '--generate-shared', '@OUTPUT@'],
  ),
  override_options: ['optimization=2'],
  subdir: 'arraykit/_kernels',
  install: true,
)
