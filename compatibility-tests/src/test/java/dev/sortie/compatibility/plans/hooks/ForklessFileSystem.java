package dev.sortie.compatibility.plans.hooks;

import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** Without its native library, Hadoop starts a chmod process for every file and folder. */
public class ForklessFileSystem extends RawLocalFileSystem {
  /** Iceberg asks for it. */
  @Override
  public String getScheme() {
    return "file";
  }

  @Override
  public void setPermission(Path path, FsPermission permission) {}
}
