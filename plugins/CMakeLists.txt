foreach(name memory transpose)
  warpsweep_add_own_plugin(${name} plugins runtime ${name}/${name}.cu)
endforeach()
