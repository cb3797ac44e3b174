find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ImageLibraries REQUIRED IMPORTED_TARGET GLOBAL libexif libwebp libwebpdemux stb)

target_sources(cascade_objects PRIVATE
  bmp_pnm.cc decode.cc draw.cc image.cc jpeg.cc orientation.cc png.cc tiff.cc webp.cc)
target_link_libraries(cascade_objects PUBLIC
  JPEG::JPEG PNG::PNG TIFF::TIFF PkgConfig::ImageLibraries)
