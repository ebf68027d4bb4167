module app {
  requires java.instrument;
  requires jdk.unsupported;
}
