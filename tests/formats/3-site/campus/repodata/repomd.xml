<?xml version="1.0" encoding="UTF-8"?>
<repomd xmlns="http://linux.duke.edu/metadata/repo" xmlns:rpm="http://linux.duke.edu/metadata/rpm">
  <revision>1704067200</revision>
  <data type="primary">
    <checksum type="sha256">861c2c10c0fe9ec6a63ec4630ff2b44e3152c6f90c08d259b5af915c37d173f0</checksum>
    <open-checksum type="sha256">ac52b61ef0cb5bd199228f58a07eab3fb17b882c2fab506bb44647597bc14e64</open-checksum>
    <location href="repodata/861c2c10c0fe9ec6a63ec4630ff2b44e3152c6f90c08d259b5af915c37d173f0-primary.xml.gz"/>
    <timestamp>1704067200</timestamp>
    <size>1254</size>
    <open-size>6686</open-size>
  </data>
  <data type="filelists">
    <checksum type="sha256">e1060aab93157235f39e8e0c6f603341abe5cc5630c39c7b7a24d94157a5872f</checksum>
    <open-checksum type="sha256">d7969239404a8ad88edec94ccf157c8079e974bd25ce3ceaa658c7c432784fbc</open-checksum>
    <location href="repodata/e1060aab93157235f39e8e0c6f603341abe5cc5630c39c7b7a24d94157a5872f-filelists.xml.gz"/>
    <timestamp>1704067200</timestamp>
    <size>638</size>
    <open-size>1770</open-size>
  </data>
  <data type="other">
    <checksum type="sha256">9225da60160bba340e27cf683ee0b163a3f6d4ac8f8d233286f55e15d9b3d548</checksum>
    <open-checksum type="sha256">c1ab9ea8055e7743a7474111d1925fb65fd206ce9adc43a766411179fef82835</open-checksum>
    <location href="repodata/9225da60160bba340e27cf683ee0b163a3f6d4ac8f8d233286f55e15d9b3d548-other.xml.gz"/>
    <timestamp>1704067200</timestamp>
    <size>525</size>
    <open-size>1601</open-size>
  </data>
</repomd>
