# cmake -DOUTPUT=FILE.cc -DFILES=A;B -P embed.cmake writes the body of ConsoleFiles().
set(type.css "text/css; charset=utf-8")
set(type.html "text/html; charset=utf-8")
set(type.js "text/javascript; charset=utf-8")
set(type.svg "image/svg+xml")

foreach(file IN LISTS FILES)
  cmake_path(GET file FILENAME name)
  cmake_path(GET file EXTENSION extension)
  file(SIZE ${file} size)
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")
  string(APPEND rows "    {\"${name}\", \"${type${extension}}\", {\"${bytes}\", ${size}}},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"server/http/console_files.h\"

std::span<const cascade::server::ConsoleFile> cascade::server::ConsoleFiles() {
  static constexpr ConsoleFile kFiles[] = {\n${rows}  };
  return kFiles;
}
")
