package app;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.ArrayList;

/** Retransforms classes that the recorder has already rewritten, as monitoring agents do. */
public class OtherAgent implements ClassFileTransformer {
  public static void premain(String options, Instrumentation instrumentation) throws Exception {
    instrumentation.addTransformer(new OtherAgent(), true);
    instrumentation.retransformClasses(ArrayList.class, Thread.class, Class.class, Object.class);
    System.out.println("other agent");
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
    return bytes.clone();
  }
}
