<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-countersign">
    <comment>Countersign file</comment>
    <glob pattern="*.countersign" weight="80"/>
    <icon name="countersign-desktop"/>
  </mime-type>
</mime-info>
