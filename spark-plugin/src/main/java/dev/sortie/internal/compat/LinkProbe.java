package dev.sortie.internal.compat;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.xbean.asm9.Handle;
import org.apache.xbean.asm9.MethodVisitor;
import org.apache.xbean.asm9.Opcodes;
import org.apache.xbean.asm9.Type;

/**
 * Resolves now what the JVM would resolve only in the middle of a query: every class, method and
 * field that some of Sortie's classes use, directly or through others, every abstract method that
 * they must implement, and all that they reach by name, as a {@link Probed}.
 */
final class LinkProbe {
  private final ClassLoader loader = LinkProbe.class.getClassLoader();
  private final Set<String> seen = new HashSet<>();
  private final Set<String> resolved = new HashSet<>();
  private final Deque<String> waiting = new ArrayDeque<>();

  /** One use of a class or its member, in the terms of the instruction that makes it. */
  private record Use(int opcode, String owner, String name, String descriptor) {}

  /** Checks the named classes and all that they lead to, short of the excluded ones. */
  void require(List<String> roots, List<String> excluded)
      throws IOException, ReflectiveOperationException {
    roots.forEach(this::reach);
    while (!waiting.isEmpty()) {
      Class<?> type = load(waiting.remove());
      requireImplemented(type);
      MethodHandles.Lookup lookup = MethodHandles.privateLookupIn(type, MethodHandles.lookup());
      for (Use use : uses(type)) {
        String owner = use.owner().replace('/', '.');
        if (excluded.contains(owner)) {
          continue;
        }
        reach(owner);
        if (canDiffer(owner) && resolved.add(owner + use.name() + use.descriptor())) {
          resolve(lookup, load(owner), use);
        }
      }
      requireFound(type);
    }
  }

  private static boolean canDiffer(String name) {
    return !name.startsWith("java.")
        && !name.startsWith("[")
        && !name.startsWith("dev.sortie.kernels.");
  }

  private void reach(String name) {
    if (name.startsWith("dev.sortie.") && canDiffer(name) && seen.add(name)) {
      waiting.add(name);
    }
  }

  private Class<?> load(String name) throws ClassNotFoundException {
    return Class.forName(name, false, loader);
  }

  private static void requireImplemented(Class<?> type) {
    for (Method method : type.getMethods()) {
      if (Modifier.isAbstract(method.getModifiers()) && !Modifier.isAbstract(type.getModifiers())) {
        throw new AbstractMethodError(type.getName() + " does not implement " + method);
      }
    }
  }

  private static void requireFound(Class<?> type) throws IllegalAccessException {
    for (Field field : type.getDeclaredFields()) {
      if (field.getType() == Probed.class) {
        field.setAccessible(true);
        var unused = ((Probed<?>) field.get(null)).get();
      }
    }
  }

  private void resolve(MethodHandles.Lookup lookup, Class<?> owner, Use use)
      throws ReflectiveOperationException {
    if (use.name().isEmpty()) {
      return;
    }
    boolean isField = !use.descriptor().startsWith("(");
    MethodType type =
        MethodType.fromMethodDescriptorString((isField ? "()" : "") + use.descriptor(), loader);
    if (use.name().equals("<init>")) {
      var unused = owner.getDeclaredConstructor(type.parameterArray());
      return;
    }
    switch (use.opcode()) {
      case Opcodes.GETSTATIC, Opcodes.PUTSTATIC ->
          lookup.findStaticGetter(owner, use.name(), type.returnType());
      case Opcodes.GETFIELD, Opcodes.PUTFIELD ->
          lookup.findGetter(owner, use.name(), type.returnType());
      case Opcodes.INVOKESTATIC -> lookup.findStatic(owner, use.name(), type);
      default -> lookup.findVirtual(owner, use.name(), type);
    }
  }

  private static Set<Use> uses(Class<?> type) throws IOException {
    Set<Use> uses = new LinkedHashSet<>();
    for (Class<?> implemented : type.getInterfaces()) {
      uses.add(new Use(Opcodes.NOP, implemented.getName(), "", ""));
    }
    Reflection.visitCode(type, "", new Instructions(uses));
    return uses;
  }

  private static final class Instructions extends MethodVisitor {
    private final Set<Use> uses;

    Instructions(Set<Use> uses) {
      super(Opcodes.ASM9);
      this.uses = uses;
    }

    @Override
    public void visitTypeInsn(int opcode, String type) {
      uses.add(new Use(opcode, type, "", ""));
    }

    @Override
    public void visitLdcInsn(Object constant) {
      if (constant instanceof Type type) {
        visitTypeInsn(Opcodes.LDC, type.getInternalName());
      }
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
      uses.add(new Use(opcode, owner, name, descriptor));
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean onInterface) {
      uses.add(new Use(opcode, owner, name, descriptor));
    }

    /** A method reference names its target in an argument. */
    @Override
    public void visitInvokeDynamicInsn(
        String name, String descriptor, Handle bootstrap, Object... arguments) {
      for (Object argument : arguments) {
        if (argument instanceof Handle target) {
          int opcode =
              switch (target.getTag()) {
                case Opcodes.H_INVOKESTATIC -> Opcodes.INVOKESTATIC;
                case Opcodes.H_GETFIELD -> Opcodes.GETFIELD;
                default -> Opcodes.INVOKEVIRTUAL;
              };
          uses.add(new Use(opcode, target.getOwner(), target.getName(), target.getDesc()));
        }
      }
    }
  }
}
