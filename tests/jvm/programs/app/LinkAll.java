package app;

import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Has the JVM verify each class in some modules or jars, and prints how many passed. */
public class LinkAll {
  static boolean links(Path file) {
    try {
      String name = file.toString().replaceFirst("\\.class$", "").replace('/', '.');
      Class.forName(name, false, LinkAll.class.getClassLoader()).getDeclaredConstructors();
      return true;
    } catch (VerifyError | ClassFormatError error) {
      System.out.println(error);
      return false;
    } catch (ClassNotFoundException | LinkageError absent) {
      return false;
    }
  }

  public static void main(String[] places) throws Exception {
    long count = 0;
    for (String place : places) {
      URI uri = URI.create(place);
      Path root =
          place.startsWith("jrt:") ? Path.of(uri) : FileSystems.newFileSystem(uri, Map.of()).getPath("/");
      try (var files = Files.walk(root)) {
        count += files.filter(Files::isRegularFile).map(root::relativize).filter(LinkAll::links).count();
      }
    }
    System.out.println(count);
  }
}
