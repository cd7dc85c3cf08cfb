project(
  'arraykit',
  'c',
  'cython',
  version: '0.1.2',
  meson_version: '>= 1.4',
  default_options: ['buildtype=release', 'c_std=gnu11', 'b_ndebug=if-release'],
)

fs = import('fs')
py = import('python').find_installation(pure: false)
cc = meson.get_compiler('c')
cython = meson.get_compiler('cython')

if cc.get_argument_syntax() != 'gcc' or cc.sizeof('long') != 8
  error('arraykit needs GCC or Clang on a 64-bit Unix')
endif

numpy = declare_dependency(
  include_directories: run_command(
    py,
    '-c', 'import numpy, os; print(os.path.relpath(numpy.get_include(), os.getcwd()))',
    check: true,
  ).stdout().strip(),
  compile_args: ['-DNPY_NO_DEPRECATED_API=NPY_2_0_API_VERSION', '-DNPY_TARGET_VERSION=NPY_2_0_API_VERSION'],
)
openmp = dependency('openmp', language: 'c', required: get_option('openmp'))
threads = dependency('threads')
libm = cc.find_library('m', required: false)

# The same bits everywhere: no fused multiply-add that the source does not spell out.
add_project_arguments(
  cc.get_supported_arguments(
    '-ffp-contract=off',
    '-fno-math-errno',
    '-fno-plt',
    '-fno-strict-aliasing',
    '-fwrapv',
    '-Wno-psabi',
  ),
  language: 'c',
)

directives = {
  'annotation_typing': false,
  'auto_pickle': false,
  'freethreading_compatible': true,
}
kernel_directives = {
  'boundscheck': get_option('bounds_checks'),
  'initializedcheck': get_option('bounds_checks'),
  'binding': false,
  'cdivision': true,
  'wraparound': false,
}
python_args = ['-3', '-I', meson.project_source_root()]
foreach name, value : directives
  python_args += ['-X', '@0@=@1@'.format(name, value.to_string('True', 'False'))]
endforeach
kernel_args = python_args
foreach name, value : kernel_directives
  kernel_args += ['-X', '@0@=@1@'.format(name, value.to_string('True', 'False'))]
endforeach

subdir('arraykit')
