hearth_library(hearth_base)
target_link_libraries(
  hearth_base
  PUBLIC protobuf::libprotobuf absl::flat_hash_map absl::statusor absl::strings
         absl::synchronization absl::time fmt::fmt
  PRIVATE ICU::uc spdlog::spdlog TBB::tbb)
