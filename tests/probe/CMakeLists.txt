add_executable(unguarded unguarded.cpp)
target_link_libraries(unguarded querent_app)
