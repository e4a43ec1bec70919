hearth_library(hearth_analytics)
target_compile_options(hearth_analytics PRIVATE -O3 -fno-math-errno)
target_link_libraries(
  hearth_analytics
  PUBLIC absl::statusor absl::time
  PRIVATE Eigen3::Eigen Spectra::Spectra hwy::hwy nanoflann::nanoflann)
