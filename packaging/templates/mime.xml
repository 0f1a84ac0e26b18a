<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="$mime_type">
    <comment>$type_name</comment>
    <sub-class-of type="application/zip"/>
    <icon name="gdstudio"/>
    <!-- A name outranks zip's magic bytes. Chip layouts also end in .gds, at a weight of 50. -->
    <glob pattern="*.gds" weight="80"/>
  </mime-type>
</mime-info>
