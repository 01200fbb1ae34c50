<?xml version="1.0" encoding="UTF-8"?>
<repomd xmlns="http://linux.duke.edu/metadata/repo" xmlns:rpm="http://linux.duke.edu/metadata/rpm">
  <revision>1704067200</revision>
  <data type="primary">
    <checksum type="sha256">5fadd372c9029856581d5ed0837c213c162c802c7b823a4fa88a98c39beb5d9a</checksum>
    <open-checksum type="sha256">43dac85ff2b19d439b245dc36ec450f4feb1ae95de8aa92cbe6deee4fd91094b</open-checksum>
    <location href="repodata/5fadd372c9029856581d5ed0837c213c162c802c7b823a4fa88a98c39beb5d9a-primary.xml.gz"/>
    <timestamp>1704067200</timestamp>
    <size>1189</size>
    <open-size>6306</open-size>
  </data>
  <data type="filelists">
    <checksum type="sha256">70e7c125c631e8222c3545db8826701796f00ecfba0250302dc0849395ff5497</checksum>
    <open-checksum type="sha256">f271e41bd62bd944233b380d228b975da59678edf800d78fc94b51a3f2aa1073</open-checksum>
    <location href="repodata/70e7c125c631e8222c3545db8826701796f00ecfba0250302dc0849395ff5497-filelists.xml.gz"/>
    <timestamp>1704067200</timestamp>
    <size>614</size>
    <open-size>1649</open-size>
  </data>
  <data type="other">
    <checksum type="sha256">c5de62246a906df83bcadcd0a96f878beef842091e975037a92a700a9cc2369b</checksum>
    <open-checksum type="sha256">b206dab468c438b609931cba870cb8cb77ccd5e73af82b8749024a473e48f293</open-checksum>
    <location href="repodata/c5de62246a906df83bcadcd0a96f878beef842091e975037a92a700a9cc2369b-other.xml.gz"/>
    <timestamp>1704067200</timestamp>
    <size>519</size>
    <open-size>1581</open-size>
  </data>
</repomd>
