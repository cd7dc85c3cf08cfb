# The Python layer is compiled as it stands. A .pxd beside a module lets the functions that every
# small call passes through be called from C. The source is installed too,
# for type checkers and tracebacks.
compiled = [
  '_accumulator',
  '_dtypes',
  '_events',
  '_join',
  '_nest',
  '_offsets',
  '_operands',
  '_packing',
  '_power',
  '_ragged',
  '_range',
  '_results',
  '_running',
  '_split',
  '_sum',
  '_summation',
  '_times',
  '_weights',
  'tree',
  '_interop/_adapter',
  '_interop/_small_joins',
  '_interop/_torch',
]

install_subdir(
  '.',
  install_dir: py.get_install_dir() / 'arraykit',
  strip_directory: true,
  install_tag: 'python-runtime',
  exclude_directories: ['_kernels', '__pycache__', '_interop/__pycache__'],
  exclude_files: ['meson.build', '_version.py.in', '_version.pyi'],
)

configure_file(
  input: '_version.py.in',
  output: '_version.py',
  configuration: {
    'VERSION': meson.project_version(),
    'COMPILER': cc.get_id() + ' ' + cc.version(),
  },
  install_dir: py.get_install_dir() / 'arraykit',
  install_tag: 'python-runtime',
)

subdir('_kernels')

foreach module : compiled
  name = fs.name(module)
  py.extension_module(
    name,
    custom_target(
      input: module + '.py',
      output: name + '.c',
      depfile: name + '.c.dep',
      command: [cythonize, python_args, '--depfile'],
    ),
    override_options: ['optimization=2'],
    subdir: fs.parent('arraykit' / module),
    install: true,
  )
endforeach
